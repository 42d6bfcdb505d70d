/** Looks into running tasks for a console: their time, stacks, hot keys and elements. */
@NullMarked
package dev.strobe.execution.inspect;

import org.jspecify.annotations.NullMarked;
