//! Stacks that split or move, driven by per-frame pointer bitmaps.
