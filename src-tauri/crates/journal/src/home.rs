//! An open Countersign home.

use std::{ops::Deref, path::Path};

use countersign_model::{Clock, Result};
use countersign_system::{home_folder::HomeFolder, parallel};

use crate::{database::Journal, lock::Lock};

/// How many repositories are processed at once. Most of the time is spent waiting for a remote, and providers
/// throttle clients that send many more concurrent requests.
const PARALLEL_REPOSITORIES: usize = 6;

/// The home's folders and its journal. Each thread needs its own, since it holds a database connection.
pub struct Home {
    folder: HomeFolder,
    pub journal: Journal,
    /// The clock that timestamps each poll of a remote, and so schedules the next.
    pub clock: Clock,
}

impl Home {
    pub fn open(root: &Path) -> Result<Self> {
        Self::open_with_clock(root, Clock::default())
    }

    pub fn open_with_clock(root: &Path, clock: Clock) -> Result<Self> {
        let folder = HomeFolder::create(root)?;
        Ok(Self { journal: Journal::open(&folder)?, folder, clock })
    }

    pub fn app_running(&self) -> bool {
        Lock::App.is_held(self)
    }

    /// Runs `work` on a few items at a time, and returns the results in order. Each thread opens its own
    /// home.
    pub fn parallel_map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&Self, &I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let Self { folder, clock, .. } = self;
        let open = || Self::open_with_clock(folder.root(), clock.clone());
        parallel::map(items, PARALLEL_REPOSITORIES, self, open, work)
    }
}

impl Deref for Home {
    type Target = HomeFolder;

    fn deref(&self) -> &HomeFolder {
        &self.folder
    }
}
