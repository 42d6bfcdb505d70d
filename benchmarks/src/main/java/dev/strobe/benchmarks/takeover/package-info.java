/** The gap in a job's output when another process takes it over. */
@NullMarked
package dev.strobe.benchmarks.takeover;

import org.jspecify.annotations.NullMarked;
