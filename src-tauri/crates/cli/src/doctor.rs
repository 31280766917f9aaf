//! `doctor`: prints every diagnosis, and exits with a failure if any of them failed.

use std::{path::Path, process::ExitCode};

use countersign_model::text;
use countersign_setup::{
    doctor,
    doctor::{Diagnosis, Health},
};
use serde_json::json;

use crate::output::{Format, Output};

pub fn run(home: &Path, report: Option<&Path>, format: Format) -> ExitCode {
    let checks = doctor::examine(home);
    let mut output =
        Output { json: json!({ "checks": checks }), text: checks.iter().map(format_diagnosis).collect() };
    if let Some(file) = report {
        if let Err(error) = doctor::write_report(home, &output.text, file) {
            return format.failure(&error);
        }
        output.json["report"] = json!(file);
        output.text += &format!(
            "\nWrote {}. It names your folders and repositories, so read it before you send it.",
            file.display()
        );
    }
    let Some(Diagnosis { name, message, hint, code, .. }) =
        checks.iter().find(|check| check.state == Health::Failed)
    else {
        return format.success(&output);
    };
    output.json["error"] = json!({ "code": code, "message": format!("{name}: {message}"), "hint": hint });
    format.success(&output);
    ExitCode::FAILURE
}

fn format_diagnosis(Diagnosis { name, state, message, hint, .. }: &Diagnosis) -> String {
    let mark = match state {
        Health::Passed => "ok",
        Health::Attention => "note",
        Health::Failed => "FAILED",
    };
    let hint_line = hint.as_ref().map(|hint| format!("{:8}{}\n", "", text::one_line(hint)));
    format!(
        "{mark:8}{}: {}\n{}",
        text::one_line(name),
        text::one_line(message),
        hint_line.unwrap_or_default()
    )
}
