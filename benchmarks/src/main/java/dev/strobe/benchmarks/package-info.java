/** Internal: the command line of {@code bin/benchmark}. */
@NullMarked
package dev.strobe.benchmarks;

import org.jspecify.annotations.NullMarked;
