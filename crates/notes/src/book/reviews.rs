//! Reviews, and their comments on lines.

use super::{Book, Comment, Id, Review, value};
use crate::Error;

impl Book<'_> {
    pub fn add_review(&self, review: &Review, comments: &[Comment]) -> Result<(), Error> {
        self.add(review)?;
        comments.iter().try_for_each(|it| self.add(it))
    }

    /// Newest first.
    pub fn reviews(&self) -> Result<Vec<Review>, Error> {
        self.select("ORDER BY created DESC, id", &[])
    }

    pub fn comments_of(&self, review: Id) -> Result<Vec<Comment>, Error> {
        self.select("WHERE review = $1 ORDER BY id", &[value(review)])
    }

    pub fn forget_comment(&self, comment: &Comment) -> Result<(), Error> {
        self.delete::<Comment>(comment.id)?;
        self.drop_if_unused(comment.anchor)
    }

    /// With its comments, which are counted.
    pub fn forget_review(&self, review: Id) -> Result<usize, Error> {
        let comments = self.comments_of(review)?;
        comments.iter().try_for_each(|it| self.forget_comment(it))?;
        self.delete::<Review>(review).map(|()| comments.len())
    }
}
