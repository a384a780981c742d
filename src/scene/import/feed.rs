//! Feeds tobj from another thread, and knows which line of the user's file it has got to.

use std::{
    io::{self, BufRead, Read},
    sync::mpsc::Receiver,
};

/// Whole lines, each with the number of the line that it was made from.
#[derive(Default)]
pub struct Chunk {
    pub text: String,
    pub lines: Vec<u32>,
}

pub struct Feed {
    chunks: Receiver<Chunk>,
    current: Chunk,
    taken: usize,
}

impl Feed {
    pub fn new(chunks: Receiver<Chunk>) -> Self {
        Self { chunks, current: Chunk::default(), taken: 0 }
    }

    /// The line that was taken last: its number in the user's file, and its tidied text.
    pub fn last_line(&self) -> (u32, &str) {
        let taken = self.current.lines.iter().copied().zip(self.current.text[..self.taken].lines());
        taken.last().unwrap_or_default()
    }
}

impl BufRead for Feed {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.taken == self.current.text.len()
            && let Ok(next) = self.chunks.recv()
        {
            (self.current, self.taken) = (next, 0);
        }
        Ok(&self.current.text.as_bytes()[self.taken..])
    }

    fn consume(&mut self, amount: usize) {
        self.taken += amount;
    }
}

impl Read for Feed {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(into)?;
        self.consume(amount);
        Ok(amount)
    }
}
