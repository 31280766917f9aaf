//! The commands and events available to the web view. `ui/src/bindings.ts` is generated from them.

use tauri_specta::{Builder, ErrorHandlingMode, collect_commands, collect_events};

use crate::{
    background::Changed,
    commands::{
        accounts, activity, agents, cards, checks, comments, desktop, diff, grants, open, policy,
        pull_requests, repositories, runs, tasks,
    },
    exit::ExitRequested,
    window::PlaceChosen,
};

pub fn builder() -> Builder<tauri::Wry> {
    Builder::new()
        .error_handling(ErrorHandlingMode::Throw)
        .disable_serde_phases()
        .events(collect_events![Changed, PlaceChosen, ExitRequested])
        .commands(collect_commands![
            accounts::accounts,
            accounts::add_account,
            accounts::credentials,
            accounts::sign_in_tool,
            accounts::remove_token,
            accounts::replace_token,
            accounts::token_page,
            accounts::hosts,
            accounts::set_host,
            activity::activity,
            activity::lifecycle,
            activity::export_activity,
            agents::clients,
            agents::plan_connection,
            agents::connect,
            agents::plan_disconnection,
            agents::disconnect,
            agents::doctor,
            agents::sockets,
            agents::add_socket,
            agents::revoke_socket,
            cards::inbox,
            cards::dismiss,
            cards::card,
            cards::approve,
            cards::reject,
            cards::undo_rejection,
            cards::checkouts,
            cards::propose,
            cards::abandon,
            cards::rename_branch,
            cards::revise,
            cards::settle,
            cards::retarget,
            cards::targets,
            cards::send_conflict_back,
            cards::refresh,
            cards::catch_up,
            checks::check_trials,
            checks::run_check,
            checks::waive_check,
            checks::cancel_check,
            checks::check_output,
            checks::clear_check_cache,
            grants::grants,
            grants::make_grant,
            grants::approve_when_checks_pass,
            grants::revoke_grant,
            grants::pause_grants,
            comments::comments,
            comments::comment,
            comments::edit_comment,
            comments::delete_comment,
            comments::request_changes,
            comments::amend,
            comments::session,
            comments::wake_agent,
            comments::resume_agent,
            comments::prompt,
            desktop::home_path,
            desktop::settings,
            desktop::save_settings,
            desktop::starts_at_login,
            desktop::start_at_login,
            desktop::take_chosen_place,
            desktop::confirm_exits,
            desktop::exit,
            desktop::pick_folder,
            desktop::open_link,
            policy::policy_form,
            policy::change_policy,
            policy::mark_not_secret,
            diff::diff_outlines,
            diff::diff_folds,
            diff::diff_page,
            diff::diff_search,
            diff::diff_ensure_readable,
            diff::diff_source,
            diff::diff_image,
            diff::diff_since,
            diff::viewed,
            diff::set_viewed,
            open::open_editor,
            open::open_terminal,
            open::checkout_text,
            pull_requests::describe,
            pull_requests::set_pull_request_options,
            pull_requests::set_pull_request_defaults,
            pull_requests::mark_ready,
            pull_requests::line_posts,
            pull_requests::reply,
            pull_requests::edit_reply,
            pull_requests::dismiss_setbacks,
            repositories::repositories,
            repositories::inspect,
            repositories::link,
            repositories::unpublished_work,
            repositories::unlink,
            repositories::dismiss_link_request,
            repositories::filters,
            repositories::pin_filter,
            repositories::unpin_filter,
            repositories::set_access,
            repositories::set_commit_settings,
            repositories::branch_example,
            repositories::follow_rename,
            repositories::create_sample,
            runs::runners,
            runs::set_runner,
            runs::remove_runner,
            runs::latest_runs,
            runs::start_run,
            runs::stop_run,
            runs::retry_run,
            runs::run_output,
            tasks::workspaces,
            tasks::set_workspace,
            tasks::remove_workspace,
            tasks::set_workspace_access,
            tasks::readiness,
            tasks::tasks,
            tasks::task,
            tasks::start_task,
            tasks::control_task,
            tasks::remove_task,
        ])
}

#[cfg(test)]
mod tests {
    use std::{env, fs, process};

    use specta_typescript::Typescript;

    const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ui/src/bindings.ts");

    #[test]
    fn the_bindings_match_the_rust_types() {
        let scratch = env::temp_dir().join(format!("countersign-bindings-{}.ts", process::id()));
        super::builder().export(Typescript::default(), &scratch).unwrap();
        let generated = fs::read_to_string(&scratch).unwrap();
        fs::remove_file(scratch).unwrap();
        if env::var_os("UPDATE_BINDINGS").is_some() {
            fs::write(FILE, &generated).unwrap();
        }
        assert!(
            fs::read_to_string(FILE).unwrap().lines().eq(generated.lines()),
            "ui/src/bindings.ts is out of date. Run: UPDATE_BINDINGS=1 cargo test --workspace --bin countersign-desktop"
        );
    }
}
