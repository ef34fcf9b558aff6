//! A progress bar on standard error, if that is a terminal.

use std::sync::Once;
use std::time::{Duration, Instant};

use callweave_index::{Progress, Stage};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A refresh that is over sooner would only make the bar flicker.
const QUIET_TIME: Duration = Duration::from_millis(200);

pub struct Bar {
    bar: ProgressBar,
    began: Instant,
    shown: Once,
}

impl Bar {
    pub fn new() -> Self {
        Self {
            bar: ProgressBar::hidden(),
            began: Instant::now(),
            shown: Once::new(),
        }
    }

    fn show(&self) {
        self.shown
            .call_once(|| self.bar.set_draw_target(ProgressDrawTarget::stderr()));
    }
}

impl Progress for Bar {
    fn begin(&self, stage: Stage, files: usize) {
        let template = match files {
            0 => "{msg}",
            _ => "{msg:9} {bar:30} {pos}/{len}",
        };
        if matches!(stage, Stage::Waiting | Stage::Downloading) {
            self.show();
        }
        self.bar.reset();
        self.bar
            .set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        self.bar.set_length(files as u64);
        self.bar.set_position(0);
        self.bar.set_message(stage.phrase());
    }

    fn step(&self) {
        if self.began.elapsed() > QUIET_TIME {
            self.show();
        }
        self.bar.inc(1);
    }

    fn end(&self) {
        self.bar.finish_and_clear();
    }
}
