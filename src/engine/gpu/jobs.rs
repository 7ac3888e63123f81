//! Runs kernels that take a list of tiles, in submissions of bounded length.

use super::GpuEngine;
use crate::device::{Kernel, Receipt};
use crate::error::Result;

/// The most invocations in one dispatch of 64-wide workgroups.
const MOST_INVOCATIONS: usize = 65_535 * 64;

/// A kernel whose first binding is the list of jobs.
pub struct Stage<'a> {
    pub kernel: Kernel,
    /// The atlas's bind group.
    pub textures: &'a wgpu::BindGroup,
    /// For each job.
    pub invocations: usize,
    /// Its other bindings.
    pub buffers: &'a [&'a wgpu::Buffer],
}

impl GpuEngine {
    /// How many jobs go in one submission. A job is much less work than a pass over its tile.
    pub(super) fn jobs_at_once(&self, invocations: usize) -> usize {
        (4 * self.pace.least_chunk).min(MOST_INVOCATIONS / invocations)
    }

    /// Takes each job through the stages, and then reads back the first bytes of a buffer. The last submission is not
    /// waited for.
    pub(super) fn run_jobs<T: bytemuck::Pod>(
        &self,
        stages: &[Stage],
        jobs: &[T],
        read: Option<(&wgpu::Buffer, usize)>,
    ) -> Result<Receipt> {
        let at_once = self.jobs_at_once(stages.iter().map(|stage| stage.invocations).max().unwrap_or(1));
        let mut rest = jobs;
        let mut earlier = None;
        loop {
            let jobs = rest.split_off(..at_once.min(rest.len())).unwrap_or_default();
            let list = self.gpu().storage_with("jobs", jobs);
            let bind = |stage: &Stage| stage.kernel.bind(self.gpu(), &[&[&list], stage.buffers].concat());
            let groups: Vec<wgpu::BindGroup> = stages.iter().map(bind).collect();
            let record = |pass: &mut wgpu::ComputePass| {
                for (stage, group) in stages.iter().zip(&groups).filter(|_| !jobs.is_empty()) {
                    stage.kernel.set(pass, stage.textures, group);
                    pass.dispatch_workgroups((jobs.len() * stage.invocations).div_ceil(64) as u32, 1, 1);
                }
            };
            let receipt = self.stream.submit("jobs", 0, record, read.filter(|_| rest.is_empty()))?;
            earlier.take().map_or(Ok(()), |earlier| self.stream.wait(earlier))?;
            if rest.is_empty() {
                return Ok(receipt);
            }
            earlier = Some(receipt);
        }
    }
}
