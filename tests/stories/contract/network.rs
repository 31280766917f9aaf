//! Certificates, proxies and plain http, which the API, git and LFS must all handle the same way.

use std::fs;

use countersign_tests::{Card, Code, Gateway, Outcome, World, write_file};

use super::*;

on_every_provider!(
    a_private_authority_is_trusted_once_the_owner_adds_it,
    an_extra_authority_leaves_the_systems_in_force,
    each_proxy_variable_carries_everything,
    plain_http_beyond_loopback_waits_for_the_owners_leave,
    a_provider_may_be_installed_under_a_path,
);

/// Runs the owner's commands against the forge at another URL, with extra environment variables.
struct OwnerCli<'a> {
    world: &'a World,
    url: &'a str,
    variables: Vec<(&'a str, &'a str)>,
}

impl<'a> OwnerCli<'a> {
    fn new(world: &'a World, url: &'a str, variables: &[(&'a str, &'a str)]) -> Self {
        world.git(&["remote", "set-url", "origin", &format!("{url}/{}.git", world.forge().repository())]);
        Self { world, url, variables: variables.to_vec() }
    }

    fn owner(&self, args: &[&str], input: &str) -> Outcome {
        self.world
            .outcome(self.world.countersign().envs(self.variables.clone()).arg("owner").args(args), input)
    }

    fn link(&self) -> Outcome {
        let forge = self.world.forge();
        self.owner(&["account", "add", "--provider", forge.provider(), "--url", self.url], forge.token())?;
        self.owner(&["link", "."], "")
    }

    fn allow(&self, options: &[&str]) {
        self.owner(&[&["host", self.url], options].concat(), "").unwrap();
    }

    fn approve(&self, card: &Card) -> Outcome<Card> {
        let ticks = card.each("findings", "id").into_iter().flat_map(|finding| ["--confirm", finding]);
        let click: Vec<_> =
            ["approve", card.id(), "--digest", card.digest()].into_iter().chain(ticks).collect();
        self.owner(&click, "").map(Card)
    }

    /// Publishes a new file in LFS, so that all three kinds of request must get through the gateway.
    #[track_caller]
    fn assert_publishes_through(&self, gateway: &Gateway) {
        let earlier = gateway.requests().len();
        let files = [lfs::ATTRIBUTES, (&format!("model-{earlier}.bin"), &format!("weights {earlier}"))];
        let card = self.world.propose_with(&["-m", "Add the model", "--new"], &files).unwrap();

        let published = self.approve(&card).unwrap();

        assert!(published.text("compare_url").starts_with(self.url));
        assert!(published["pull_request"]["url"].as_str().unwrap().starts_with(self.url));
        assert_eq!(self.world.remote_tip(card.branch()).as_deref(), Some(card.oid()));
        let seen = &gateway.requests()[earlier..];
        for kind in ["/api/", "/git-receive-pack", "/info/lfs/objects/batch"] {
            assert!(
                seen.iter().any(|line| line.starts_with("POST") && line.contains(kind)),
                "{kind}: {seen:#?}"
            );
        }
    }
}

fn a_private_authority_is_trusted_once_the_owner_adds_it(world: World) {
    let gateway = Gateway::https(world.forge());
    let cli = OwnerCli::new(&world, gateway.url(), &[]);
    assert_explains(&cli.link().unwrap_err(), Code::Unreachable, "authority");
    cli.owner(&["host", gateway.named_url(), "--ca", gateway.ca()], "").unwrap();
    assert_explains(&cli.link().unwrap_err(), Code::Unreachable, "authority");
    assert_eq!(gateway.requests(), [""; 0]);

    // With a BOM and CRLF, as Notepad saves it.
    let saved = world.path("ca.pem");
    write_file(
        &saved,
        format!("\u{feff}{}", fs::read_to_string(gateway.ca()).unwrap().replace('\n', "\r\n")),
    );
    cli.allow(&["--ca", saved.to_str().unwrap()]);
    cli.link().unwrap();
    cli.assert_publishes_through(&gateway);

    cli.allow(&[]);
    let card = world.propose_with(&["-m", "Take notes", "--new"], &[NOTES]).unwrap();
    assert_explains(&cli.approve(&card).unwrap_err(), Code::Unreachable, "authority");
}

/// Only Linux lets a variable name the system's trust store, so elsewhere this adds both authorities.
fn an_extra_authority_leaves_the_systems_in_force(world: World) {
    let [gateway, another] = [(); 2].map(|()| Gateway::https(world.forge()));
    // No proxy is used for loopback, or this one would refuse.
    let cli = OwnerCli::new(
        &world,
        gateway.url(),
        &[("SSL_CERT_FILE", gateway.ca()), ("HTTPS_PROXY", gateway.proxy())],
    );
    let added = if cfg!(target_os = "linux") { vec![&another] } else { vec![&another, &gateway] };
    let bundle = world.path("ca.pem");
    write_file(
        &bundle,
        added.iter().map(|added| fs::read_to_string(added.ca()).unwrap()).collect::<String>(),
    );
    cli.allow(&["--ca", bundle.to_str().unwrap()]);

    cli.link().unwrap();

    cli.assert_publishes_through(&gateway);
}

fn each_proxy_variable_carries_everything(world: World) {
    let gateway = Gateway::https(world.forge());

    for variable in ["HTTPS_PROXY", "https_proxy", "ALL_PROXY"] {
        let variables = [(variable, gateway.proxy()), ("NO_PROXY", "elsewhere.test")];
        let cli = OwnerCli::new(&world, gateway.named_url(), &variables);
        cli.allow(&["--ca", gateway.ca()]);
        cli.link().unwrap();

        cli.assert_publishes_through(&gateway);
    }
}

fn plain_http_beyond_loopback_waits_for_the_owners_leave(world: World) {
    let gateway = Gateway::http(world.forge(), "");
    let cli = OwnerCli::new(&world, gateway.named_url(), &[("HTTP_PROXY", gateway.proxy())]);
    assert_explains(&cli.link().unwrap_err(), Code::InvalidArgument, "plain http");
    let as_plain_git = cli.owner(&["link", ".", "--provider", "git"], "").unwrap_err();
    assert_explains(&as_plain_git, Code::InvalidArgument, "plain http");
    assert_eq!(gateway.requests(), [""; 0]);

    cli.allow(&["--allow-http"]);
    cli.link().unwrap();
    cli.assert_publishes_through(&gateway);

    cli.allow(&[]);
    let card = world.propose_with(&["-m", "Take notes", "--new"], &[NOTES]).unwrap();
    let before = gateway.requests();
    assert_explains(&cli.approve(&card).unwrap_err(), Code::InvalidArgument, "plain http");
    assert_eq!(gateway.requests(), before);
}

/// Skips LFS, because the shared Gitea does not know the path and would leave it out of its upload address.
fn a_provider_may_be_installed_under_a_path(world: World) {
    let gateway = Gateway::http(world.forge(), "/tools/code");
    OwnerCli::new(&world, gateway.url(), &[]).link().unwrap();

    let published = world.assert_click_publishes(&propose_retries(&world));

    let url = only_pull_request(&world).url.replace(world.forge().url(), gateway.url());
    assert_eq!(published["pull_request"]["url"], url);
}
