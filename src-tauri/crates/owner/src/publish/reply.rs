//! Posts an approved reply on the pull request, exactly once.

use countersign_engine::reply;
use countersign_forge::connection::{BaseRepo, Connection};
use countersign_model::{
    Code, Error, Result, Time, markdown,
    proposal::{ProposalKind, ProposalState, ProposalStep, ReceiptKind, Reply},
    proposal_context::ProposalContext,
    pull_request::{Post, PostKind, SeenPost},
    recheck,
    recheck::Approval,
};

use super::{Publisher, recorder::add_receipts};

impl Publisher<'_> {
    /// Posts the reply. Leaves the card `published` or `uncertain`, or else `pending` with the returned
    /// refusal.
    pub(super) fn post(
        &self,
        context: &ProposalContext,
        approval: &Approval,
        connection: &Result<Connection>,
    ) -> Result<()> {
        let ProposalContext { proposal, change_set, .. } = context;
        let number = change_set.pull_request.as_ref().map_or(0, |pull| pull.number);
        let retrying = proposal.state() == ProposalState::Uncertain;
        let base_repo = connection.as_ref().map_err(Clone::clone).and_then(Connection::base_repo);
        if retrying {
            match base_repo
                .as_ref()
                .map_err(Clone::clone)
                .and_then(|base_repo| find_posted(base_repo, context, number))
            {
                Ok(Some(post)) => return self.record_posted(post),
                Ok(None) => {}
                Err(unknown) => return self.recorder.mark_uncertain(&unknown),
            }
        }
        let refuse = |why: Error| self.recorder.refuse(&why, None).and(Err(why));
        let base_repo = match self.begin_reply(approval, base_repo) {
            Ok(base_repo) => base_repo,
            Err(why) if retrying && why.code.is_transient() => return self.recorder.mark_uncertain(&why),
            Err(why) => return refuse(why),
        };
        match send(&base_repo, context, number, self.answered(context)?.as_ref()) {
            Ok(post) => self.record_posted(post),
            Err(why) if why.code == Code::Unreachable => self.recorder.mark_uncertain(&why),
            Err(why) => refuse(why),
        }
    }

    /// Returns the post that the reply answers, if it names one.
    fn answered(
        &self,
        ProposalContext { proposal, change_set, repository, .. }: &ProposalContext,
    ) -> Result<Option<Post>> {
        let (ProposalKind::Reply(Reply { to: Some(id), .. }), Some(thread)) =
            (&proposal.kind, change_set.thread(repository))
        else {
            return Ok(None);
        };
        Ok(self.home.journal.find::<SeenPost>(&SeenPost::key_for(&thread, id))?.map(|seen| seen.post))
    }

    /// Records the intent to post. The verdict is reached inside that transaction.
    fn begin_reply<'v>(&self, approval: &Approval, base_repo: Result<BaseRepo<'v>>) -> Result<BaseRepo<'v>> {
        self.recorder.begin(approval, |_, context| {
            recheck::ensure_reply_allowed(context, approval)?;
            base_repo.as_ref().map(drop).map_err(Clone::clone)
        })?;
        base_repo
    }

    /// Records the reply's receipt, by which a later poll recognises the post as ours.
    fn record_posted(&self, id: String) -> Result<()> {
        self.recorder.write(|tx, mut proposal| {
            let context = self.recorder.context()?;
            let answered = self.answered(&context)?;
            let ProposalContext { change_set, repository, .. } = context;
            let (Some(pull), Some(thread)) = (&change_set.pull_request, change_set.thread(&repository))
            else {
                return Err(Code::ContractViolation.because("This reply has no pull request."));
            };
            let url = format!("{}#{id}", pull.url);
            let step = ProposalStep::MarkPosted { pull_request: pull.number, url: url.clone() };
            let event = tx.advance(&mut proposal, step)?;
            add_receipts(tx, &event, &mut proposal, [(ReceiptKind::Reply, url)])?;
            let words = proposal.reply().unwrap_or_default().to_owned();
            let author = match &proposal.kind {
                ProposalKind::Reply(Reply { by_owner: true, .. }) => repository.login(),
                _ => proposal.agent.clone(),
            };
            let mut post =
                Post { ours: true, ..Post::new(id, PostKind::Comment, author, words, Time::now()) };
            if let Some(Post { path, line, side, commit, version, .. }) = answered {
                let kind = if path.is_some() { PostKind::LineComment } else { post.kind };
                post = Post { kind, path, line, side, commit, version, ..post };
            }
            event.put(&SeenPost { thread, post })
        })
    }
}

/// Posts the reply: in the thread of the post that it answers, or else as a comment that links to that.
fn send(
    base_repo: &BaseRepo,
    context: &ProposalContext,
    number: u32,
    answered: Option<&Post>,
) -> Result<String> {
    let BaseRepo { provider, on } = base_repo;
    let card = &context.proposal;
    let body = format!("{}\n\n{}", reply::as_markdown(card).unwrap_or_default(), reply::marker(card.id));
    let (Some(post), Some(pull)) = (answered, &context.change_set.pull_request) else {
        return provider.reply(on, number, &body);
    };
    if let Some(id) = provider.reply_in_thread(on, number, &post.id, &body)? {
        return Ok(id);
    }
    let place = post.path.as_ref().map(|path| format!(" on `{path}`")).unwrap_or_default();
    let quote =
        markdown::neutralize(&format!("> In reply to {}{place}: <{}#{}>", post.author, pull.url, post.id));
    provider.reply(on, number, &format!("{quote}\n\n{body}"))
}

/// Returns the id of the post, if an earlier attempt arrived. Anybody can copy a marker, so the author must
/// be the owner too.
fn find_posted(
    base_repo: &BaseRepo,
    ProposalContext { proposal, repository, .. }: &ProposalContext,
    number: u32,
) -> Result<Option<String>> {
    let marker = reply::marker(proposal.id);
    let login = repository.destination.account().map(|account| &account.login);
    let mut posts = base_repo.provider.posts(base_repo.on, number)?.into_iter().map(|comment| comment.post);
    let is_our_reply = |post: &Post| {
        post.text.contains(&marker) && login.is_some_and(|login| login.eq_ignore_ascii_case(&post.author))
    };
    Ok(posts.find(is_our_reply).map(|post| post.id))
}
