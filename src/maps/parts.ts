export const partsNamespace = "http://schemas.microsoft.com/BizTalk/2003/aggschema";
