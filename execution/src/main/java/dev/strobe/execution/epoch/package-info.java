/**
 * The coordinator: when epochs end, which stages run, and what is committed. Internal: not part of
 * the public API.
 */
@NullMarked
package dev.strobe.execution.epoch;

import org.jspecify.annotations.NullMarked;
