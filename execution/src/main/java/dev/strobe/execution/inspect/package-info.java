/**
 * Looks into running tasks for a console: their time, stacks, hot keys and elements. Internal: not
 * part of the public API.
 */
@NullMarked
package dev.strobe.execution.inspect;

import org.jspecify.annotations.NullMarked;
