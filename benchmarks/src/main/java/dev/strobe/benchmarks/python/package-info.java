/** A Python pipeline on Strobe's job server and on Flink's. */
@NullMarked
package dev.strobe.benchmarks.python;

import org.jspecify.annotations.NullMarked;
