/** The ids of the whole graph, and of the box around constants that nothing reads. */
export const ROOT = "root";
export const UNUSED = "unused";

/** Loops, groups of layers and their parts, which old links do not name. */
export const isNewerThanLinks = (id: string) =>
  /^(section:\d+:)*(loop|prefix):|^native:[\d.]+:loop:/.test(id);
