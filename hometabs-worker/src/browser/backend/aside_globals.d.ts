// The globals of Aside's repl that the driver uses.
declare function openTab(url: string): Promise<any>;
declare function closeTab(page: any): Promise<void>;
declare function attachBrowserTab(targetId: string): Promise<any>;
declare function listBrowserTabs(): Promise<any[]>;
declare function display(image: unknown): unknown;
declare function sleep(ms: number): Promise<undefined>;
declare const fs: Record<"stat" | "readFile" | "writeFile" | "mkdir" | "readdir" | "rm", (...given: any[]) => Promise<any>>;
declare const Buffer: Record<"from" | "concat", (...given: any[]) => any>;
declare const pwd: string;
