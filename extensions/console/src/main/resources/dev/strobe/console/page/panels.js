// One import for each script that calls addPanel, in the order of the page.
import "./time.js";
import "./keys.js";
import "./flame.js";
import "./samples.js";
import "./letters.js";
import "./scale.js";
