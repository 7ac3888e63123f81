//! Threads that several worlds share.

use crate::error::{Error, Result};
use parking_lot::Mutex;
use rayon::ThreadPool;
use std::sync::Arc;

/// The threads start when a world first needs them. Clones are the same threads. The worlds must step in turn: a thread
/// that waits within one world's pass may take up another's whole run.
#[derive(Clone, Debug, Default)]
pub struct Pool(Arc<Mutex<Option<Arc<ThreadPool>>>>);

impl Pool {
    pub(super) fn started(&self, threads: usize) -> Result<Arc<ThreadPool>> {
        let mut running = self.0.lock();
        if let Some(pool) = running.as_ref().filter(|pool| pool.current_num_threads() == threads) {
            return Ok(pool.clone());
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| Error::failed(format!("cannot start threads: {error}")))?;
        Ok(running.insert(Arc::new(pool)).clone())
    }
}
