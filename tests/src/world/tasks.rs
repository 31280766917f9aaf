//! Workspaces, and scripts that play a task's implementer and reviewer.

use serde_json::Value;

use super::World;
use crate::{
    Card,
    forge::{Forge, Gitea},
};

/// A script that writes cents in every repository, and euros in `client` once a review has asked for them.
const IMPLEMENTER: &str = r#"prompt=$(cat)
for each in */; do echo cents > "$each/CURRENCY"; done
case "$prompt" in *"Use euros"*) echo euros > client/CURRENCY;; esac
echo "Every repository names its currency""#;

/// A script that approves euros, and otherwise asks for them. It calls the server that its configuration
/// names.
const REVIEWER: &str = r#"eval "set -- $(sed 's/.*"args":\[\([^]]*\)\].*/\1/; s/,/ /g' "$COUNTERSIGN_MCP_CONFIG")"
server=$(sed 's/.*"command":"\([^"]*\)".*/\1/' "$COUNTERSIGN_MCP_CONFIG")
review='{"verdict":"request_changes","findings":[{"repository":"client","path":"CURRENCY","line":1,"text":"Use euros here."}]}'
if grep -q euros client/CURRENCY; then review='{"verdict":"approve","findings":[{"repository":"client","path":"CURRENCY","line":1,"text":"This is right now."}]}'; fi
printf '%s\n' \
  '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"script","version":"1"}}}' \
  '{"jsonrpc":"2.0","method":"notifications/initialized"}' \
  '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"submit_review","arguments":'"$review"'}}' | "$server" "$@" >&2
echo "I have read it""#;

impl World {
    /// Creates `payments`, `client` and `docs` on Gitea, each linked with the target `develop`, and the
    /// agents `codex` and `claude`.
    pub fn with_three_repositories(gitea: Gitea) -> (Self, [Gitea; 3]) {
        let forges = [gitea.clone(), gitea.sibling("client"), gitea.sibling("docs")];
        let world = Self::with_forge(gitea);
        world.add_account(world.forge().token()).unwrap();
        for (forge, name) in forges.iter().zip(["payments", "client", "docs"]) {
            let clone = world.user_home().join(name);
            if !clone.exists() {
                world.git_in(world.root(), &["clone", &forge.clone_url(), clone.to_str().unwrap()]);
            }
            world.git_in(&clone, &["push", "origin", "origin/main:refs/heads/develop"]);
            world.cli(&["owner", "link", clone.to_str().unwrap(), "--target", "develop"]).unwrap();
        }
        world.set_task_agents();
        (world, forges)
    }

    /// Creates `payments` and `client`, each with a bare remote, in the workspace `shop`.
    pub fn with_small_workspace() -> Self {
        let world = Self::with_bare_remote().linked();
        world.link_copy("client");
        world.set_task_agents();
        world.cli(&["owner", "workspace", "shop", "payments", "client"]).unwrap();
        world
    }

    /// Copies the bare remote, and links a clone of that copy.
    pub fn link_copy(&self, name: &str) {
        let paths = [self.path(&format!("{name}.git")), self.user_home().join(name)];
        let [remote, clone] = paths.each_ref().map(|path| path.to_str().unwrap());
        self.git_in(self.root(), &["clone", "--bare", "--template=", &self.remote_url(), remote]);
        self.git_in(self.root(), &["clone", "--template=", remote, clone]);
        self.cli(&["owner", "link", clone]).unwrap();
    }

    pub fn set_task_agents(&self) {
        self.set_runner(IMPLEMENTER, &[]);
        self.cli(&["owner", "agent", "claude", "--run", REVIEWER]).unwrap();
    }

    /// Starts a task in the workspace `shop`, with `codex` as implementer. Returns its id.
    pub fn start_task(&self, more: &[&str]) -> String {
        let start = ["owner", "task", "start", "shop", "-m", "Name the currency", "--implementer", "codex"];
        Card(self.cli(&[&start, more].concat()).unwrap()).text("task_id").to_owned()
    }

    pub fn task(&self, id: &str) -> Value {
        self.cli(&["owner", "task", "show", id]).unwrap()
    }

    /// Syncs, and returns the task's delivery card.
    #[track_caller]
    pub fn delivery_of(&self, id: &str) -> Card {
        self.sync();
        let task = self.task(id);
        assert!(task["stage"] == "delivering" && task["paused"].is_null(), "{task:#}");
        self.show(&Card(task))
    }
}

impl Gitea {
    /// Asserts that each repository has one dedicated branch and one draft pull request from it into
    /// `develop`, with one comment that links to the others.
    #[track_caller]
    pub fn assert_delivered(world: &World, forges: &[Self]) {
        let pulls: Vec<_> = forges.iter().map(|forge| forge.pull_requests()).collect();
        for (forge, own) in forges.iter().zip(&pulls) {
            let [pull] = &own[..] else { panic!("{} has {own:#?}", forge.repository()) };
            assert!(pull.draft && pull.open && pull.base == "develop", "{pull:#?}");
            let branches: Vec<_> = world.refs_of(&forge.clone_url()).into_keys().collect();
            let expected = [&pull.head, "develop", "main"].map(|name| format!("refs/heads/{name}"));
            assert_eq!(branches, expected);
            let [(_, comment)] = &forge.comments(pull.number)[..] else { panic!("not one comment") };
            for other in forges {
                let link = format!("{}/{}/pulls/1\n", other.url(), other.repository());
                assert_eq!(comment.contains(&link), other.repository() != forge.repository(), "{comment}");
            }
        }
    }
}
