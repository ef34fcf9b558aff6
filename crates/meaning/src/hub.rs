//! Fetching a model from Hugging Face.

use std::time::Duration;
use std::{env, fs, io};

use callweave_index::{Progress, Stage};

use crate::bert::{self, OPTIONAL_FILES, REQUIRED_FILES};
use crate::{Error, Purpose, Shelf};

const HUB: &str = "https://huggingface.co";
/// For one file, which may be a few hundred megabytes on a slow line.
const TIMEOUT: Duration = Duration::from_secs(3_600);

/// Downloads a model, unless it is there, and makes it the one in use. A failure leaves the shelf as it was.
pub fn pull(shelf: &Shelf, name: &str, progress: &dyn Progress) -> Result<Purpose, Error> {
    let place = shelf.place(name)?;
    let purpose = match bert::purpose_of(&place) {
        Ok(purpose) => purpose,
        Err(_) => {
            let owner = place.parent().unwrap_or(&shelf.0);
            fs::create_dir_all(owner).map_err(Error::on_disk(owner))?;
            let draft = tempfile::tempdir_in(owner).map_err(Error::on_disk(owner))?;
            let downloaded = download(name, draft.path(), progress);
            progress.end();
            downloaded?;
            let purpose = bert::purpose_of(draft.path())?;
            fs::remove_dir_all(&place).ok();
            fs::rename(draft.path(), &place).map_err(Error::on_disk(&place))?;
            purpose
        }
    };
    shelf.make_latest(purpose, name)?;
    Ok(purpose)
}

fn download(name: &str, folder: &std::path::Path, progress: &dyn Progress) -> Result<(), Error> {
    let variable = |name| env::var(name).ok().filter(|it| !it.is_empty());
    let hub = variable("HF_ENDPOINT").unwrap_or_else(|| HUB.to_owned());
    let agent = callweave_http::agent(TIMEOUT);
    progress.begin(
        Stage::Downloading,
        REQUIRED_FILES.len() + OPTIONAL_FILES.len(),
    );
    for file in REQUIRED_FILES.iter().chain(&OPTIONAL_FILES) {
        let url = format!("{}/{name}/resolve/main/{file}", hub.trim_end_matches('/'));
        let failure = |cause: String| Error::Network {
            url: url.clone(),
            cause,
        };
        let mut request = agent.get(&url);
        if let Some(token) = variable("HF_TOKEN") {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let mut response = request.call().map_err(|it| failure(it.to_string()))?;
        match response.status().as_u16() {
            200 => {
                let path = folder.join(file);
                fs::create_dir_all(path.parent().unwrap_or(folder))
                    .map_err(Error::on_disk(folder))?;
                let mut copy = fs::File::create(&path).map_err(Error::on_disk(&path))?;
                io::copy(&mut response.body_mut().as_reader(), &mut copy)
                    .map_err(|it| failure(it.to_string()))?;
            }
            403 | 404 if OPTIONAL_FILES.contains(file) => {}
            401 | 403 | 404 => {
                return Err(failure(
                    "no such model or file, or it needs HF_TOKEN".to_owned(),
                ));
            }
            _ => return Err(failure(response.status().to_string())),
        }
        progress.step();
    }
    Ok(())
}
