//! A fake panel that hosts tray icons, using the same D-Bus protocols as real panels.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use zbus::{
    blocking::{Connection, Proxy, proxy::Builder},
    proxy::CacheProperties,
    zvariant::{OwnedObjectPath, OwnedValue, Value},
};

use super::Desktop;
use crate::eventually;

type Entry = (i32, HashMap<String, OwnedValue>, Vec<OwnedValue>);
type ToolTip = (String, Vec<(i32, i32, Vec<u8>)>, String, String);

struct Watcher(Arc<OnceLock<String>>);

#[zbus::interface(name = "org.kde.StatusNotifierWatcher")]
impl Watcher {
    fn register_status_notifier_item(&self, service: String) {
        self.0.get_or_init(|| service);
    }

    #[zbus(property)]
    fn is_status_notifier_host_registered(&self) -> bool {
        true
    }
}

pub struct Tray {
    bus: Connection,
    /// The bus name of the icon.
    item: Arc<OnceLock<String>>,
}

impl Tray {
    pub fn start(desktop: &Desktop) -> Self {
        let bus = desktop.bus();
        let item = Arc::<OnceLock<String>>::default();
        bus.object_server().at("/StatusNotifierWatcher", Watcher(item.clone())).unwrap();
        bus.request_name("org.kde.StatusNotifierWatcher").unwrap();
        Self { bus, item }
    }

    pub fn tooltip(&self) -> String {
        let (_, _, title, description): ToolTip = self.icon().get_property("ToolTip").unwrap();
        if description.is_empty() { title } else { description }
    }

    pub fn labels(&self) -> Vec<String> {
        self.entries().into_iter().map(|(_, label, _)| label).collect()
    }

    pub fn is_ticked(&self, label: &str) -> bool {
        self.entries().into_iter().any(|(_, shown, ticked)| shown == label && ticked)
    }

    #[track_caller]
    pub fn choose(&self, label: &str) {
        let (id, ..) = eventually(label, || self.entries().into_iter().find(|(_, shown, _)| shown == label));
        self.menu().call_noreply("Event", &(id, "clicked", Value::from(0), 0u32)).unwrap();
    }

    fn entries(&self) -> Vec<(i32, String, bool)> {
        let (_, (_, _, children)): (u32, Entry) =
            self.menu().call("GetLayout", &(0, -1, Vec::<String>::new())).unwrap();
        let labelled = |child: OwnedValue| {
            let (id, mut properties, _) = Entry::try_from(child).unwrap();
            let ticked = properties.remove("toggle-state").is_some_and(|state| i32::try_from(state) == Ok(1));
            Some((id, properties.remove("label")?.try_into().unwrap(), ticked))
        };
        children.into_iter().filter_map(labelled).collect()
    }

    fn icon(&self) -> Proxy<'_> {
        self.proxy("/StatusNotifierItem".try_into().unwrap(), "org.kde.StatusNotifierItem")
    }

    fn menu(&self) -> Proxy<'_> {
        self.proxy(self.icon().get_property("Menu").unwrap(), "com.canonical.dbusmenu")
    }

    fn proxy(&self, path: OwnedObjectPath, interface: &'static str) -> Proxy<'_> {
        let item = eventually("the tray icon", || self.item.get().cloned());
        let builder = Builder::new(&self.bus).cache_properties(CacheProperties::No);
        builder.destination(item).unwrap().path(path).unwrap().interface(interface).unwrap().build().unwrap()
    }
}
