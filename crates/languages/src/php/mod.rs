pub(crate) use crate::go::SUPPORT;
