// scripts/build.js makes this module from browser/.
export const script: string;
export const style: string;
