// The numbers that shape the models of soft bodies, and the margins that follow from a model.
#pragma once

// Margins of contact. Spacing is the length of a typical edge.

// A contact is speculative out to this fraction of the radius, plus the next of the spacing, beyond what the speeds
// say.
static const double MARGIN_PER_RADIUS = 0.5;

// This covers how far the links may move a point within a substep.
static const double MARGIN_PER_SPACING = 0.15;

// A shape may stand out between points by a spacing over this, if that is more than half the radius. Cloth has only the
// latter, as it would show.
static const double TOLERANCES_PER_SPACING = 50;

// Contact margins around a body within which others are listed, so that it can speed up within a tick.
static const double RESTING_MARGINS = 3;

// The least inverse mass of a surface point, relative to a lone point's. The middle of a free face has a third.
static const double MIN_INVERSE_MASS = 0.3;

// Cloth

// Seconds: a diagonal's damping over its stiffness. The threads of a weave rub as it shears, which deadens a bounce.
static const double SHEAR_DAMPING_TIME = 0.1;

// The ratio of the two stiffnesses. A weave shears far more readily than it stretches.
static const double STRETCH_TO_SHEAR = 10;

// m/s². Cloth with no stiffness would shear by its own size under this, so by a tenth under its weight on Earth.
static const double SHEAR_ACCELERATION = 100;

// Against soft bodies, in spacings. With more, neighbouring features of flat cloth would repel each other.
static const double MAX_CLOTH_RADIUS = 0.25;

// Of the angle between `u` and `v`. A narrower cloth has degenerate faces.
static const double MIN_CLOTH_SINE = 1e-2;

// A solid's points. Scenes and stored worlds refer to points by index, so these must never change.

// About how many cells cover a solid: six along each side of a cube.
enum { LATTICE_CELLS = 216 };

// The same for a modal solid, whose eigenproblem grows with them.
enum { MODAL_CELLS = 125 };

// The fewest, so that the lattice resolves the highest mode.
enum { CELLS_PER_MODE = 3 };

// Along the longest side, however thin the shape is.
enum { MAX_CELLS_ALONG = 32 };

// The least fraction of its bounding box that a shape is taken to need cells for.
static const double MIN_BOUNDS_FILL = 0.2;

// The factor by which the width grows until the cells are few enough.
static const double CELL_GROWTH = 1.02;

// Seconds for sound to cross a cell, below which steps grow costly. A stiffer solid gets wider cells.
static const double MIN_CROSSING_TIME = 2.5e-4;

// They are wider by at most this factor.
static const double MAX_CELL_WIDENING = 1.5;

// Across a round primitive, so that it looks round and rolls.
enum { MIN_ROUND_CELLS = 6 };

// Along one side of a primitive.
enum { MAX_SKIN_CELLS = 128 };

// In spacings; longer edges are halved. A square's diagonal, at 1.41, is left alone.
static const double MAX_SKIN_EDGE = 1.8;

// A solid's lattice

// The distance that a solid keeps from soft bodies, in cells: too small to see.
static const double SOLID_RADIUS = 0.005;

// It is also at most this fraction of the shape's inner radius, so that thin parts keep an inside.
static const double MAX_SOLID_RADIUS = 0.5;

// A convex solid whose outer radius is this many inner radii may bend until it meets itself.
static const double SLENDERNESS = 4;

// Along each side of a cell, to measure how much of it the shape fills.
enum { FILL_SAMPLES = 4 };

// An emptier cell is left out, or counts as this full if it holds a point, so that no node is nearly massless.
static const double MIN_FILL = 0.04;

// In cells, so that a flat shape's cells have a volume.
static const double MIN_GRID_EXTENT = 1e-3;

// For a cell's highest frequency. Its top eigenvalues are close together, so this converges slowly.
enum { POWER_ITERATIONS = 200 };

// Power iteration errs low, and the step must not.
static const double FREQUENCY_SAFETY = 1.01;

// A solid's modes

// Relative to the largest eigenvalue. Loose parts would make modes with none, along which they could drift for ever.
static const double MIN_MODE_STIFFNESS = 1e-10;

// Relative growth of a bounding sphere, which covers the rounding of its sums.
static const double SPHERE_ROUNDING = 1e-12;

// The subspace has this many beyond the wanted ones, and one more for each eight, since its highest converge last.
enum { SPARE_VECTORS = 8 };

// Of filtering and Rayleigh-Ritz.
enum { MAX_SUBSPACE_ROUNDS = 16 };

// They end once no wanted eigenvalue changes by more than this fraction, far less than the lattice's own error.
static const double SUBSPACE_TOLERANCE = 1e-3;

// A filter's degree is this times √(largest / cut), which damps what lies above the cut by cosh 6, about 200.
static const double FILTER_STRENGTH = 3;

// Each degree costs a product with the matrix.
enum { MAX_FILTER_DEGREE = 400 };

// The first cut is the largest eigenvalue over this, for want of an estimate.
static const double FIRST_CUT_DIVISOR = 20;

// As a fraction of the largest eigenvalue, so that the damped interval is never empty.
static const double MAX_CUT = 0.9;

// Relative to the largest. Anything less is rounding.
static const double MIN_EIGENVALUE = 1e-12;

// Fitting a solid to saved points

// Of conjugate gradients: about the number of a lattice's nodes.
enum { MAX_FIT_ITERATIONS = 500 };

// Of their residual, relative to the misfit.
static const double FIT_TOLERANCE = 1e-7;

// The weight of a lattice's elastic energy against the misfit. It settles the inner nodes, which no point sees.
static const double FIT_SMOOTHNESS = 1e-6;

// Gauss-Newton rounds for a modal solid, whose rotation enters nonlinearly.
enum { MODAL_FITS = 6 };

// For the rotation nearest to a matrix, enough to get there from half a turn away.
enum { ROTATION_ITERATIONS = 100 };

// The tree

// Below it, nodes are split by count and not by position, which bounds the depth.
enum { MAX_SPATIAL_DEPTH = 40 };
