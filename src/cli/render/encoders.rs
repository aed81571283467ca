//! Brings a sequence's pictures back from the GPU and saves them, while the next ones render.

use std::{
    collections::VecDeque,
    path::PathBuf,
    sync::mpsc::{SyncSender, sync_channel},
    thread::JoinHandle,
};

use super::{Failure, Format, OutputFile};
use crate::{
    gpu::{Gpu, Pixels, Readback},
    renderer::Rendered,
};

/// Each holds up to two pictures in memory.
const MOST_THREADS: usize = 8;

struct Picture<T> {
    path: PathBuf,
    pre_exposure: f32,
    texels: T,
}

struct Worker {
    pictures: SyncSender<Picture<Pixels>>,
    thread: JoinHandle<Result<(), Failure>>,
}

impl Worker {
    fn start(format: Format) -> Self {
        let (pictures, received) = sync_channel(1);
        let save = move |picture: Picture<Pixels>| {
            format.save(&OutputFile::new(&picture.path)?, &picture.texels, picture.pre_exposure)
        };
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
    format: Format,
    arriving: VecDeque<Picture<Readback>>,
    /// They take turns.
    workers: VecDeque<Worker>,
}

impl Encoders {
    pub fn new(gpu: &Gpu, format: Format) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        let workers = (0..threads).map(|_| Worker::start(format)).collect();
        Self { gpu: gpu.clone(), format, arriving: VecDeque::new(), workers }
    }

    /// Starts saving a frame. It waits only if the encoders have fallen behind.
    pub fn save(&mut self, rendered: &Rendered, path: PathBuf) -> Result<(), Failure> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let texels = Readback::start(&self.gpu.device, &mut encoder, self.format.texture(rendered));
        self.gpu.queue.submit([encoder.finish()]);
        self.arriving.push_back(Picture { path, pre_exposure: rendered.pre_exposure, texels });
        self.hand_out()
    }

    /// Waits until every picture is saved.
    pub fn finish(mut self) -> Result<(), Failure> {
        let handed_out = self.gpu.wait(None).map_err(Failure::from).and_then(|()| self.hand_out());
        let saved: Vec<_> = self.workers.into_iter().map(Worker::finish).collect();
        saved.into_iter().collect::<Result<(), _>>().and(handed_out)?;
        self.arriving.front().map_or(Ok(()), |lost| {
            Err(Failure::Failed(format!("the GPU did not return the picture for {}", lost.path.display())))
        })
    }

    fn hand_out(&mut self) -> Result<(), Failure> {
        while let Some(texels) = self.arriving.front().and_then(|picture| picture.texels.pixels())
            && let Some(Picture { path, pre_exposure, .. }) = self.arriving.pop_front()
            && let Some(worker) = self.workers.pop_front()
        {
            // A worker stops listening only when it has failed.
            match worker.pictures.send(Picture { path, pre_exposure, texels }) {
                Ok(()) => self.workers.push_back(worker),
                Err(_) => return worker.finish(),
            }
        }
        Ok(())
    }
}
