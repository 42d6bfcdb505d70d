/** Internal: makes a failed call again outside its job, and saves the failures that a job has. */
@NullMarked
package dev.strobe.runner.replay;

import org.jspecify.annotations.NullMarked;
