//! S3-FIFO (Yang, Zhang, Qiu, Yue and Vinayak, "FIFO queues are all you need for cache eviction",
//! SOSP 2023). A request takes amortised constant time.
//!
//! A new row waits in a small queue, a tenth of the cache. With two hits there it joins the main
//! queue; otherwise it leaves, and its name is remembered, so that it goes straight to the main
//! queue if it is asked for again soon. There each hit, up to three, buys one more round.

use crate::rows::{ByRow, Queue};
use crate::{Policy, Request};

#[derive(Default)]
pub(super) struct S3Fifo {
    small: Queue,
    main: Queue,
    ghosts: Queue,
    hits: ByRow<u8>,
}

impl S3Fifo {
    fn held(&self) -> usize {
        self.small.len() + self.main.len()
    }
}

impl Policy for S3Fifo {
    fn request(&mut self, request: &Request) {
        self.hits[request.row] = (self.hits[request.row] + 1).min(3);
    }

    fn victim(&mut self, _: usize) -> Option<usize> {
        while 10 * self.small.len() >= self.held() {
            let row = self.small.oldest()?;
            if self.hits[row] < 2 {
                self.ghosts.push(row);
                return Some(row);
            }
            self.small.remove(row);
            self.main.push(row);
            self.hits[row] = 0;
        }
        loop {
            let row = self.main.oldest()?;
            if self.hits[row] == 0 {
                return Some(row);
            }
            self.main.push(row);
            self.hits[row] -= 1;
        }
    }

    fn inserted(&mut self, row: usize) {
        let queue = if self.ghosts.remove(row) { &mut self.main } else { &mut self.small };
        queue.push(row);
        self.hits[row] = 0;
        // There are as many ghosts as the main queue's share of the rows.
        while self.ghosts.len() > self.held() - self.held() / 10
            && let Some(oldest) = self.ghosts.oldest()
        {
            self.ghosts.remove(oldest);
        }
    }

    fn removed(&mut self, row: usize) {
        self.small.remove(row);
        self.main.remove(row);
    }

    fn uses_hints(&self) -> bool {
        false
    }
}
