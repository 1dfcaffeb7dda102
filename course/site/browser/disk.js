// The features that need no Python. A browser loads no modules from file://, so the build bundles
// these into one plain script.
import "./features/predictions.js";
import "./features/progress.js";
import "./features/review.js";
import "./features/search.js";
import "./features/terms.js";
import "./features/work.js";
