//! Slow preparations, on other threads, so that the window can go on drawing.

use std::{
    any::Any,
    hash::Hash,
    sync::mpsc::{Receiver, RecvTimeoutError, channel},
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use foldhash::HashMap;

use crate::render::Deadline;

pub struct Jobs<K> {
    running: HashMap<K, Receiver<Box<dyn Any + Send>>>,
    done: usize,
    late: usize,
}

impl<K: Hash + Eq> Jobs<K> {
    pub fn new() -> Self {
        Self { running: HashMap::default(), done: 0, late: 0 }
    }

    /// Starts `work` unless the job `key` is running already. `None` if it misses the deadline.
    pub fn result<T: Any + Send>(
        &mut self,
        key: K,
        deadline: Deadline,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Option<T>> {
        let job = self.running.remove(&key).unwrap_or_else(|| {
            let (sender, receiver) = channel();
            // Sending fails only if the scene has been closed.
            rayon::spawn(move || drop(sender.send(Box::new(work()) as Box<dyn Any + Send>)));
            receiver
        });
        let timeout = match deadline {
            Deadline::None => Duration::MAX,
            Deadline::ForUploads(at) => at.saturating_duration_since(Instant::now()),
            Deadline::Now => Duration::ZERO,
        };
        match job.recv_timeout(timeout) {
            Ok(result) => {
                self.done += 1;
                Ok(result.downcast().ok().map(|result| *result))
            }
            Err(RecvTimeoutError::Timeout) => {
                self.running.insert(key, job);
                self.late += usize::from(deadline != Deadline::Now);
                Ok(None)
            }
            Err(RecvTimeoutError::Disconnected) => bail!("the model could not be prepared"),
        }
    }

    pub fn pending(&mut self) -> Option<(usize, usize)> {
        if std::mem::take(&mut self.late) == 0 {
            self.done = 0;
            return None;
        }
        Some((self.done, self.done + self.running.len()))
    }
}
