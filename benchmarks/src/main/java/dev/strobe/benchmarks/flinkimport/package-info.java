/** Internal: measures the import of Flink's savepoints against Flink's own restore. */
@NullMarked
package dev.strobe.benchmarks.flinkimport;

import org.jspecify.annotations.NullMarked;
