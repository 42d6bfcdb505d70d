/** Internal: the part of the benchmarks that is compiled against Spark. */
@NullMarked
package dev.strobe.benchmarks.spark;

import org.jspecify.annotations.NullMarked;
