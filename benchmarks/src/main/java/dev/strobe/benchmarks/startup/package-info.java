/** Internal: the time of a small job as a whole process. */
@NullMarked
package dev.strobe.benchmarks.startup;

import org.jspecify.annotations.NullMarked;
