//! From an approval to a reply on the pull request, once.

use countersign_engine::reply::{as_posted, marker};
use countersign_forge::connection::{BaseRepo, Connection};
use countersign_model::{
    Code, Error, Result, Time,
    proposal::{ProposalState, ProposalStep, ReceiptKind},
    proposal_context::ProposalContext,
    pull_request::{Post, PostKind, SeenPost},
    recheck,
    recheck::Approval,
};

use super::{Publisher, recorder::add_receipts, reply};

impl Publisher<'_> {
    /// Leaves the card `published` or `uncertain`, or else `pending` with the returned refusal.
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
                .and_then(|base_repo| arrival(base_repo, context, number))
            {
                Ok(Some(post)) => return self.note_posted(post),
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
        match base_repo.provider.reply(base_repo.on, number, &reply::as_posted(proposal)) {
            Ok(post) => self.note_posted(post),
            Err(why) if why.code == Code::Unreachable => self.recorder.mark_uncertain(&why),
            Err(why) => refuse(why),
        }
    }

    /// The intent to post. The verdict is reached inside its transaction.
    fn begin_reply<'v>(&self, approval: &Approval, base_repo: Result<BaseRepo<'v>>) -> Result<BaseRepo<'v>> {
        self.recorder.begin(approval, |_, context| {
            recheck::reply_verdict(context, approval)?;
            base_repo.as_ref().map(drop).map_err(Clone::clone)
        })?;
        base_repo
    }

    /// The receipt, by which the post is known as ours when it is read back.
    fn note_posted(&self, id: String) -> Result<()> {
        self.recorder.write(|journal, mut proposal| {
            let ProposalContext { change_set, repository, .. } = self.recorder.context()?;
            let (Some(pull), Some(thread)) = (&change_set.pull_request, change_set.thread(&repository))
            else {
                return Err(Code::ContractViolation.because("This reply has no pull request."));
            };
            let url = format!("{}#{id}", pull.url);
            let step = ProposalStep::MarkPosted { pull_request: pull.number, url: url.clone() };
            let event = journal.advance(&mut proposal, step)?;
            add_receipts(journal, &event, &mut proposal, [(ReceiptKind::Reply, url)])?;
            let words = proposal.reply().unwrap_or_default().to_owned();
            let post = Post {
                ours: true,
                ..Post::new(id, PostKind::Comment, proposal.agent.clone(), words, Time::now())
            };
            event.put(&SeenPost { thread, post })
        })
    }
}

/// The id of the post, if an earlier attempt arrived. Anybody can copy a marker, so it must be the owner's post too.
fn arrival(
    base_repo: &BaseRepo,
    ProposalContext { proposal, repository, .. }: &ProposalContext,
    number: u32,
) -> Result<Option<String>> {
    let (marker, login) = (reply::marker(proposal.id), repository.destination.account().map(|it| &it.login));
    let mut posts = base_repo.provider.posts(base_repo.on, number)?.into_iter().map(|said| said.post);
    let is_it = |post: &Post| {
        post.text.contains(&marker) && login.is_some_and(|it| it.eq_ignore_ascii_case(&post.author))
    };
    Ok(posts.find(is_it).map(|post| post.id))
}
