/** Internal: runs versions of a job over one recording of its input, and compares their output. */
@NullMarked
package dev.strobe.runner.rehearse;

import org.jspecify.annotations.NullMarked;
