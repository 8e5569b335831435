pub(crate) mod occupancy;
