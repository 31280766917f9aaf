//! Reading and recording agents' sessions. They append no event, since an event would end an agent's wait and
//! could show the owner's prompt.

use std::time::Duration;

use countersign_model::{
    Result, Time,
    session::{Session, SessionLink},
};

use crate::{agent_tx::AgentTx, database::Journal};

/// How long a session that has proposed nothing is kept, if its client never reported its end.
const UNUSED_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

impl Journal {
    /// Returns the links of the change sets that a session has proposed, oldest first.
    pub fn links_of_session(&self, session: &str) -> Result<Vec<SessionLink>> {
        self.select("WHERE body ->> 'session' = ? ORDER BY rowid", [session])
    }
}

impl AgentTx<'_> {
    pub fn record_session(&self, session: &Session) -> Result<()> {
        self.put(&Session { at: Time::now(), ..session.clone() })
    }

    pub fn link_session(&self, link: &SessionLink) -> Result<()> {
        self.put(link)
    }

    /// Deletes the sessions that are over and that no change set came from.
    pub fn forget_unused_sessions(&self) -> Result<()> {
        let sql = "DELETE FROM sessions WHERE (body ->> 'state' = 'ended' OR body ->> 'at' < ?)
                   AND key NOT IN (SELECT body ->> 'session' FROM session_links)";
        self.execute(sql, [Time::now().minus(UNUSED_FOR).to_string()])
    }
}
