//! A tool's arguments: the schema that is advertised, and the parsing that enforces it.

use countersign_model::{Code, Result, text};
use rmcp::model::JsonObject;
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Builds a request's schema in the subset of JSON Schema that every client understands: no references,
/// unions or formats.
pub(crate) fn schema<Request: JsonSchema>() -> JsonObject {
    let mut settings = SchemaSettings::draft2020_12().with_transform(RecursiveTransform(simplify));
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut schema = settings.into_generator().into_root_schema_for::<Request>();
    let object = schema.ensure_object();
    object.remove("title");
    object.entry("properties").or_insert(json!({}));
    std::mem::take(object)
}

/// Removes formats and nullable types. An optional argument is one that `required` leaves out, not one that
/// may be null.
fn simplify(schema: &mut Schema) {
    schema.remove("format");
    if let Some(Value::Array(types)) = schema.get("type")
        && let Some(only) = types.iter().find(|name| *name != "null").cloned()
    {
        schema.insert("type".to_owned(), only);
    }
}

/// Parses and validates a tool's arguments, since clients do not check them against the schema.
pub(crate) fn parse<Request: DeserializeOwned>(arguments: JsonObject) -> Result<Request> {
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|error| {
        let reason = text::one_line(&text::shortened(&error.inner().to_string(), 300));
        let message = match error.path().iter().next() {
            Some(_) => {
                format!("The argument {} is wrong: {reason}.", text::quoted(&error.path().to_string()))
            }
            None => format!("The arguments are incomplete: {reason}."),
        };
        Code::InvalidArgument.because(message).hint("Follow the tool's input schema, and try again.")
    })
}
