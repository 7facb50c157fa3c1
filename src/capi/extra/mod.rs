//! `asdf/extra.h`: the calls that only this implementation has.
