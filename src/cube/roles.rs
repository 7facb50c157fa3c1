//! Which of an array's axes is Stokes, Z, Y and X.

use std::fmt;
use std::str::FromStr;

use crate::file::File;
use crate::fits::{header_of, keyword};
use crate::tree::NodeId;
use crate::{Error, ErrorKind, Result};

/// How a `CTYPEn` of a spectral axis starts, in the FITS standard and in AIPS.
const SPECTRAL: [&str; 12] = [
    "FREQ", "ENER", "WAVN", "VRAD", "WAVE", "VOPT", "ZOPT", "AWAV", "VELO", "BETA", "FELO", "LAMB",
];

/// What an axis of a cube is for. The order is that of [`Cube::extent`](super::Cube::extent).
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    /// Stokes parameters, which are never mixed.
    Stokes,
    /// The channels.
    Z,
    /// The rows of an image.
    Y,
    /// Its columns.
    X,
}

use Role::{Stokes, X, Y, Z};

const USUAL: [Role; 4] = [Stokes, Z, Y, X];

/// The role of each axis of an array, outermost first.
///
/// ```
/// use asdf::cube::{Role, Roles};
///
/// let roles: Roles = "z,stokes,y,x".parse()?;
/// assert_eq!(roles.axis(Role::Z), Some(0));
/// # Ok::<(), asdf::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Roles {
    /// The roles that the array lacks come first, as if on axes of length 1.
    all: [Role; 4],
    dimensions: usize,
}

impl Roles {
    /// Y, X and at most one each of the others.
    pub fn new(roles: &[Role]) -> Result<Self> {
        let lacking = [Stokes, Z].into_iter().filter(|role| !roles.contains(role));
        let all: Vec<_> = lacking.chain(roles.iter().copied()).collect();
        match <[Role; 4]>::try_from(all) {
            Ok(all) if USUAL.iter().all(|role| all.contains(role)) => {
                Ok(Self { all, dimensions: roles.len() })
            }
            _ => Err(misnamed()),
        }
    }

    /// The last `dimensions` of Stokes, Z, Y and X.
    pub(super) fn usual(dimensions: usize) -> Self {
        Self { all: USUAL, dimensions }
    }

    /// What the `CTYPEn` of its FITS header make of the array at `node`, which has 2 to 4 axes.
    pub(super) fn from_header(file: &File, node: NodeId, dimensions: usize) -> Result<Self> {
        let (tree, header) = (file.tree()?, header_of(file, node)?);
        let kind = |number| tree.text(keyword(tree, header?, &format!("CTYPE{number}"))?);
        let kinds = (1..=dimensions).rev().map(|n| kind(n).unwrap_or_default().to_uppercase());
        Ok(Self::from_types(&kinds.collect::<Vec<_>>()))
    }

    fn from_types(kinds: &[String]) -> Self {
        let find = |is_it: &dyn Fn(&str) -> bool| kinds.iter().position(|kind| is_it(kind.trim()));
        let is_sky = |kind: &str| {
            let name = kind.split('-').next().unwrap_or_default().trim();
            ["RA", "DEC"].contains(&name)
                || name.len() == 4 && ["LON", "LAT", "LN", "LT"].iter().any(|e| name.ends_with(e))
        };
        let stokes = find(&|kind| kind == "STOKES");
        let z = find(&|kind| SPECTRAL.iter().any(|start| kind.starts_with(start)));
        // Axes that the header names get their roles first; the outermost others fill the rest.
        let mut roles = vec![None; kinds.len()];
        let mut spare = kinds.len() - 2;
        for (axis, role) in [(stokes, Stokes), (z, Z)] {
            if let Some(axis) = axis.filter(|_| spare > 0) {
                (roles[axis], spare) = (Some(role), spare - 1);
            }
        }
        let unused: Vec<_> = USUAL[..2].iter().filter(|&&it| !roles.contains(&Some(it))).collect();
        let mut free: Vec<_> = (0..kinds.len()).filter(|&axis| roles[axis].is_none()).collect();
        if free.iter().filter(|&&axis| is_sky(&kinds[axis])).count() == 2 {
            free.sort_by_key(|&axis| is_sky(&kinds[axis]));
        }
        let rest = unused[unused.len() - spare..].iter().copied().chain(&[Y, X]);
        free.into_iter().zip(rest).for_each(|(axis, &role)| roles[axis] = Some(role));
        let roles: Vec<_> = roles.into_iter().flatten().collect();
        Self::new(&roles).unwrap_or(Self::usual(kinds.len()))
    }

    /// The role of each axis that the array has.
    pub fn as_slice(&self) -> &[Role] {
        &self.all[4 - self.dimensions..]
    }

    /// The number of the array's axis with this role, if it has one.
    pub fn axis(&self, role: Role) -> Option<usize> {
        self.as_slice().iter().position(|&it| it == role)
    }

    /// Of values for Stokes, Z, Y and X, those for the array's axes, in their order.
    pub fn for_array(&self, values: [u64; 4]) -> Vec<u64> {
        self.as_slice().iter().map(|&role| values[role as usize]).collect()
    }

    pub(super) fn is_usual(&self) -> bool {
        self.all == USUAL
    }

    /// The permutation that takes a grid from the array's order to that of the roles.
    pub(super) fn to_cube(self) -> [usize; 4] {
        USUAL.map(|role| self.all.iter().position(|&it| it == role).unwrap_or_default())
    }

    /// The permutation that takes it back.
    pub(super) fn to_array(self) -> [usize; 4] {
        self.all.map(|role| role as usize)
    }
}

fn misnamed() -> Error {
    ErrorKind::InvalidArgument.because(
        "name each axis once, outermost first, as in z,stokes,y,x; only z and stokes may be absent",
    )
}

impl FromStr for Roles {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let roles = text.split(',').map(|name| name.trim().parse().map_err(|_| misnamed()));
        Self::new(&roles.collect::<Result<Vec<_>>>()?)
    }
}

impl fmt::Display for Roles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.as_slice().iter().map(Role::to_string).collect::<Vec<_>>().join(","))
    }
}

#[test]
fn types_give_roles() {
    for (types, roles) in [
        ("FREQ,STOKES,DEC--SIN,RA---SIN", "z,stokes,y,x"),
        ("STOKES,VRAD,DEC--SIN,RA---SIN", "stokes,z,y,x"),
        (",STOKES,,", "z,stokes,y,x"),
        ("VELO-LSR,,,", "z,stokes,y,x"),
        ("STOKES,GLAT-CAR,GLON-CAR", "stokes,y,x"),
        ("DEC--TAN,RA---TAN,WAVE", "y,x,z"),
        ("HPLT-TAN,TIME,HPLN-TAN", "y,z,x"),
        ("STOKES,FREQ,OFFSET", "stokes,y,x"),
        ("FREQ,RA---TAN", "y,x"),
        (",,", "z,y,x"),
    ] {
        let types: Vec<_> = types.split(',').map(String::from).collect();
        assert_eq!(Roles::from_types(&types).to_string(), roles);
    }
}
