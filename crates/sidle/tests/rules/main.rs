//! The rules of motion, each as a small level and what must come of it.

mod actions;
mod bodies;
mod conditions;
mod edges;
mod formulas;
mod generated;
mod headings;
mod heaps;
mod knocks;
mod limits;
mod places;
mod properties;
mod pushes;
mod reload;
mod scene;
mod search_key;
mod sizes;
mod snake;
mod spawns;
mod states;
mod steps;
mod threads;
mod tiles;
mod touches;
mod turns;
