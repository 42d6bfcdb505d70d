/**
 * Changes the parallelism or the mode of a job while it runs. Internal: not part of the public API.
 */
@NullMarked
package dev.strobe.execution.scale;

import org.jspecify.annotations.NullMarked;
