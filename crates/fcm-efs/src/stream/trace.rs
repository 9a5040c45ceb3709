/// A sample of a stream for plotting, evenly spaced and of bounded size.
#[derive(Clone, Debug)]
pub struct Trace<T> {
    most: usize,
    stride: u64,
    count: u64,
    kept: Vec<T>,
}

impl<T> Trace<T> {
    /// One that keeps at most so many items, and at least half as many once it has been offered them.
    pub fn new(most: usize) -> Self {
        Self { most: most.max(2).next_multiple_of(2), stride: 1, count: 0, kept: Vec::new() }
    }

    /// Offers the next item, which is made only if it is kept.
    pub fn offer(&mut self, item: impl FnOnce() -> T) {
        if self.count.is_multiple_of(self.stride) {
            if self.kept.len() == self.most {
                self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
                self.stride *= 2;
            }
            self.kept.push(item());
        }
        self.count += 1;
    }

    /// The items that were kept.
    pub fn items(&self) -> &[T] {
        &self.kept
    }

    /// One in so many was kept.
    pub fn stride(&self) -> u64 {
        self.stride
    }
}
