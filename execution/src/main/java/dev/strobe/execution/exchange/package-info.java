/**
 * How records, watermarks and barriers travel between tasks. Internal: not part of the public API.
 */
@NullMarked
package dev.strobe.execution.exchange;

import org.jspecify.annotations.NullMarked;
