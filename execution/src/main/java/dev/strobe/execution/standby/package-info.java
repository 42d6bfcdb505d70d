/** A process that waits to take a job over. Internal: not part of the public API. */
@NullMarked
package dev.strobe.execution.standby;

import org.jspecify.annotations.NullMarked;
