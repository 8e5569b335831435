//! The rules of motion, each as a small level and what must come of it.

mod actions;
mod bodies;
mod conditions;
mod formulas;
mod generated;
mod headings;
mod heaps;
mod limits;
mod places;
mod properties;
mod reload;
mod scene;
mod search_key;
mod snake;
mod states;
mod steps;
mod threads;
mod tiles;
mod touches;
mod turns;
