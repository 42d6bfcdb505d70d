/** Changes the parallelism or the mode of a job while it runs. */
@NullMarked
package dev.strobe.execution.scale;

import org.jspecify.annotations.NullMarked;
