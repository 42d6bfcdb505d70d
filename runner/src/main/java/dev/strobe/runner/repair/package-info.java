/**
 * Changes to a stopped job's checkpoint, each made as one commit. Internal: not part of the public
 * API.
 */
@NullMarked
package dev.strobe.runner.repair;

import org.jspecify.annotations.NullMarked;
