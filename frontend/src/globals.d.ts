declare module "*.css";

/** Every imported stylesheet, which build.js puts in front of the bundle. */
declare const STYLES: string;
