/** Decides how many executors a streaming job should have. It knows nothing of Spark. */
@NullMarked
package dev.strobe.spark.autoscale;

import org.jspecify.annotations.NullMarked;
