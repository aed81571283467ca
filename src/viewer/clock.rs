//! The viewer's time.

use crate::scene::Scene;

pub struct Clock {
    /// In seconds of the animation.
    pub time: f64,
    pub playing: bool,
    pub frozen: bool,
    /// Render one frame although frozen.
    pub stepping: bool,
}

impl Clock {
    pub fn new(time: f64) -> Self {
        Self { time, playing: true, frozen: false, stepping: false }
    }

    pub fn seek(&mut self, scene: &mut Scene, seconds: f64) {
        self.time = seconds;
        scene.set_time(seconds);
    }

    /// Plays the scene on by a frame of `seconds`, unless it is `held`. While a turntable `turns`, time never starts
    /// over. Returns whether there is a frame to render.
    pub fn tick(&mut self, scene: &mut Scene, seconds: f64, held: bool, turns: bool) -> bool {
        let running = std::mem::take(&mut self.stepping) || !self.frozen;
        let duration = scene.duration();
        if running && (duration > 0.0 || turns) && self.playing && !held {
            let time = self.time + if self.frozen { 1.0 / 60.0 } else { seconds };
            self.seek(scene, if turns { time } else { time.rem_euclid(duration) });
        }
        running
    }
}
