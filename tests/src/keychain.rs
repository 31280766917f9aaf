//! A world's own keychain, so that no test reads or writes the user's.

pub use platform::Keychain;

const PASSWORD: &str = "scratch";

#[cfg(target_os = "linux")]
mod platform {
    use std::process::Stdio;

    use zbus::{
        blocking::{connection, fdo::DBusProxy},
        zvariant::ObjectPath,
    };

    use super::PASSWORD;
    use crate::{Service, World, eventually, process::installed, write_file};

    /// A private session bus with an unlocked gnome-keyring on it. The bus starts no service by
    /// itself, so whatever a test leaves out is really absent.
    pub struct Keychain {
        keyring: Option<Service>,
        _bus: Service,
    }

    impl Keychain {
        pub fn start(world: &World) -> Self {
            let address = world.bus_address();
            let config = world.path("run/bus.conf");
            let policy =
                r#"<allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/>"#;
            write_file(
                &config,
                format!(
                    r#"<busconfig><type>session</type><listen>{address}</listen>
                    <policy context="default">{policy}</policy></busconfig>"#
                ),
            );
            let bus = Service::start(installed("dbus-daemon"), |daemon| {
                daemon.args(["--nofork", "--config-file"]).arg(&config);
                daemon.envs(world.environment()).stderr(Stdio::null())
            });
            let connection =
                eventually("the session bus", || connection::Builder::address(&*address).ok()?.build().ok());

            let unlock = format!(r#"printf {PASSWORD} | "$0" --foreground --unlock --components=secrets"#);
            let keyring = Service::start("sh", |shell| {
                shell.args(["-c", &unlock]).arg(installed("gnome-keyring-daemon"));
                shell.envs(world.environment()).stderr(Stdio::null())
            });
            let names = DBusProxy::new(&connection).unwrap();
            eventually("gnome-keyring", || {
                names.get_name_owner("org.freedesktop.secrets".try_into().unwrap()).ok()
            });
            Self { keyring: Some(keyring), _bus: bus }
        }

        pub fn stop_keyring(&mut self) {
            self.keyring = None;
        }
    }

    impl World {
        /// Locks the keychain. No prompt can appear on this bus, so it stays locked until the keyring starts
        /// again.
        pub fn lock_keychain(&self) {
            let bus = connection::Builder::address(&*self.bus_address()).unwrap().build().unwrap();
            let name = "org.freedesktop.secrets";
            let path = "/org/freedesktop/secrets";
            let login = ObjectPath::try_from(format!("{path}/collection/login")).unwrap();
            bus.call_method(
                Some(name),
                path,
                Some("org.freedesktop.Secret.Service"),
                "Lock",
                &(vec![login],),
            )
            .unwrap();
        }
    }
}

#[cfg(target_os = "macos")]
mod platform {
    use std::{fs, path::PathBuf};

    use super::PASSWORD;
    use crate::{World, process::run};

    /// A keychain file that is the default one for the world's HOME.
    pub struct Keychain(PathBuf);

    impl Keychain {
        pub fn start(world: &World) -> Self {
            let library = world.user_home().join("Library");
            fs::create_dir_all(library.join("Preferences")).unwrap();
            fs::create_dir_all(library.join("Keychains")).unwrap();

            // Check that the default keychain is stored under HOME, or the next steps would change the
            // user's.
            let default = world.command("security").arg("default-keychain").output().unwrap().stdout;
            let default = String::from_utf8_lossy(&default);
            assert!(
                default.trim().is_empty() || default.contains(library.to_str().unwrap()),
                "a scratch HOME still sees the user's keychain: {default}"
            );

            let file = library.join("Keychains/scratch.keychain-db");
            let security = |args: &[&str]| run(world.command("security").args(args).arg(&file));
            security(&["create-keychain", "-p", PASSWORD]);
            security(&["default-keychain", "-s"]);
            security(&["list-keychains", "-s"]);
            security(&["unlock-keychain", "-p", PASSWORD]);
            security(&["set-keychain-settings"]);
            Self(file)
        }
    }

    impl Drop for Keychain {
        fn drop(&mut self) {
            let _ = fs::remove_file(&self.0);
        }
    }
}
