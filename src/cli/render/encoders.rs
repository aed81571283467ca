//! Brings a sequence's pictures back from the GPU and saves them, while the next ones render.

use std::{
    collections::VecDeque,
    sync::mpsc::{SyncSender, sync_channel},
    thread::JoinHandle,
};

use super::{Failure, Picture};
use crate::gpu::{Gpu, Pixels, Readback};

/// Each holds up to two pictures in memory.
const MOST_THREADS: usize = 8;

struct Worker {
    pictures: SyncSender<(Picture, Pixels)>,
    thread: JoinHandle<Result<(), Failure>>,
}

impl Worker {
    fn start() -> Self {
        let (pictures, received) = sync_channel(1);
        let save =
            |(picture, texels): (Picture, Pixels)| picture.encode(&texels).and_then(|(file, bytes)| file.write(bytes));
        Self { pictures, thread: std::thread::spawn(move || received.into_iter().try_for_each(save)) }
    }

    fn finish(self) -> Result<(), Failure> {
        drop(self.pictures);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// Call [`Encoders::finish`] even after a failure, so that no thread is cut off halfway through a file.
pub struct Encoders {
    gpu: Gpu,
    arriving: VecDeque<(Picture, Readback)>,
    /// They take turns.
    workers: VecDeque<Worker>,
}

impl Encoders {
    pub fn new(gpu: &Gpu) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        let workers = (0..threads).map(|_| Worker::start()).collect();
        Self { gpu: gpu.clone(), arriving: VecDeque::new(), workers }
    }

    /// Starts saving a frame's pictures. It waits only if the encoders have fallen behind.
    pub fn save(&mut self, pictures: Vec<(Picture, wgpu::Texture)>) -> Result<(), Failure> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        for (picture, texture) in pictures {
            self.arriving.push_back((picture, Readback::start(&self.gpu.device, &mut encoder, &texture)));
        }
        self.gpu.queue.submit([encoder.finish()]);
        self.hand_out()
    }

    /// Waits until every picture is saved.
    pub fn finish(mut self) -> Result<(), Failure> {
        let handed_out = self.gpu.wait(None).map_err(Failure::from).and_then(|()| self.hand_out());
        let saved: Vec<_> = self.workers.into_iter().map(Worker::finish).collect();
        saved.into_iter().collect::<Result<(), _>>().and(handed_out)?;
        self.arriving.front().map_or(Ok(()), |(lost, _)| {
            Err(Failure::Failed(format!("the GPU did not return the picture for {}", lost.path.display())))
        })
    }

    fn hand_out(&mut self) -> Result<(), Failure> {
        while let Some(texels) = self.arriving.front().and_then(|(_, readback)| readback.pixels())
            && let Some((picture, _)) = self.arriving.pop_front()
            && let Some(worker) = self.workers.pop_front()
        {
            // A worker stops listening only when it has failed.
            match worker.pictures.send((picture, texels)) {
                Ok(()) => self.workers.push_back(worker),
                Err(_) => return worker.finish(),
            }
        }
        Ok(())
    }
}
