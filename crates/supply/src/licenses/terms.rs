//! What kind of conditions a licence sets.

use super::expression::{License, Name};

/// From the least demanding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Terms {
    Permissive,
    /// Neither on SPDX's list nor known here.
    Unrecognised,
    /// On SPDX's list, and not sorted here.
    Unusual,
    /// Copyleft over the package's own files.
    Weak,
    /// The same, and users must be able to replace the library.
    Lesser,
    /// Copyleft over the whole work.
    Strong,
    /// The same, even if it is only run as a service.
    Network,
    /// The source can be read, and some uses are forbidden.
    SourceAvailable,
    NonCommercial,
    Proprietary,
}

/// Names, or with `*` the starts of names. The first row that has a name decides.
const TABLE: &[(Terms, &str)] = &[
    (Terms::Proprietary, "proprietary"),
    (
        Terms::NonCommercial,
        "non-commercial CC-BY-NC-* PolyForm-Noncommercial-* Aladdin NCGL-UK-2.0",
    ),
    (
        Terms::SourceAvailable,
        "BUSL-* Elastic-* FSL FSL-* PolyForm-* SUL-* Commons-Clause JSON Hippocratic-* CC-BY-ND-* \
         BSD-3-Clause-No-* BSD-3-Clause-OpenWebUI",
    ),
    (
        Terms::Network,
        "AGPL AGPL-* SSPL-* OSL-* NPOSL-* RPL-* CPAL-* EUPL-* Parity-* CAL-1.0 Watcom-*",
    ),
    (
        Terms::Strong,
        "GPL GPL-* CECILL-1* CECILL-2* Sleepycat QPL-* SimPL-* copyleft-next-*",
    ),
    (Terms::Lesser, "LGPL LGPL-*"),
    (
        Terms::Weak,
        "MPL MPL-* EPL EPL-* CDDL CDDL-* CPL-* IPL-* NPL-* SPL-* MS-RL CECILL-C Artistic Artistic-1* \
         APSL-* ErlPL-* CC-BY-SA-* GFDL-* ODbL-*",
    ),
    (
        Terms::Permissive,
        "MIT MIT-0 MIT-CMU MIT-Modern-Variant X11 ISC 0BSD BSD BSD-1-Clause BSD-2-Clause* BSD-3-Clause* \
         BSD-4-Clause* Apache Apache-* Zlib Libpng libpng-* Unlicense CC0-1.0 CC-PDDC CC-BY-* WTFPL \
         BlueOak-* BSL-1.0 PSF-* Python-* CNRI-Python* Unicode-3.0 Unicode-DFS-* ICU NCSA PostgreSQL UPL-1.0 HPND \
         HPND-sell-variant curl ZPL ZPL-2* AFL AFL-* ECL-* Artistic-2.0 Ruby PHP-3* OpenSSL MS-PL W3C* OFL-* \
         CDLA-Permissive-* MulanPSL-* Beerware bzip2-* blessing IJG FTL NTP libtiff TCL Zend-2.0 ODC-By-1.0",
    ),
];

/// Free licences with a condition that no version of the GPL lets a work add.
const AGAINST_GPL: &str = "BSD-4-Clause Apache-1* OpenSSL PHP-3* Zend-2.0 AFL AFL-* MS-PL MS-RL MPL-1* NPL-* SPL-* \
                           EPL-1.0 CDDL CDDL-* CPL-* IPL-* APSL-* ErlPL-* QPL-*";

/// Exceptions by which independent code may link to a package.
const LINKING: &str = "Classpath-* GCC-* GPL-3.0-linking-* LGPL-3.0-linking-* Bootloader-exception \
                       Independent-modules-exception GNAT-exception eCos-* WxWindows-* freertos-* Linux-syscall-note";

fn is_among(name: &str, patterns: &str) -> bool {
    patterns.split(' ').any(|it| match it.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == it,
    })
}

impl License {
    pub(super) fn terms(&self) -> Terms {
        let name = self.name.as_str();
        match self.name {
            Name::Unrecognised(_) => Terms::Unrecognised,
            Name::Loose("public domain") => Terms::Permissive,
            _ => (TABLE.iter().find(|it| is_among(name, it.1))).map_or(Terms::Unusual, |it| it.0),
        }
    }

    pub(super) fn is(&self, patterns: &str) -> bool {
        !matches!(self.name, Name::Unrecognised(_)) && is_among(self.name.as_str(), patterns)
    }

    pub(super) fn is_against_gpl(&self) -> bool {
        self.is(AGAINST_GPL)
    }

    pub(super) fn allows_linking(&self) -> bool {
        self.is("GPL-2.0-with-classpath-* GPL-2.0-with-GCC-* GPL-3.0-with-GCC-*")
            || (self.exception.as_deref()).is_some_and(|it| is_among(it, LINKING))
    }

    /// The first and the last version of the GPL under which a work that holds this code may stand. The AGPL
    /// counts as version 3, which lets the two be combined.
    pub(super) fn gpl_versions(&self) -> Option<(u8, u8)> {
        let (family, version) = self.name.as_str().split_once('-')?;
        let first = version.get(..1)?.parse().ok()?;
        let is_open = version.ends_with("-or-later") || family == "LGPL";
        self.is("GPL-* LGPL-* AGPL-3*")
            .then_some((first, if is_open { 3 } else { first }))
    }
}
