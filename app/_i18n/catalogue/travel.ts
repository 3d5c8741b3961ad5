import type { Entries } from "./entries.ts";

export const travel: Entries = {
  "Compare models": ["比较模型", "比較模型"],
  "Up to {limit} models get the same prompt, each in a fork of this session with its own sandbox.": [
    "最多 {limit} 个模型会收到同一提示词，各自在本会话的一个分叉中运行，并拥有独立的沙箱。",
    "最多 {limit} 個模型會收到同一個提示詞，各自在此工作階段的一個分叉中執行，並擁有獨立的沙箱。",
  ],
  "Up to {limit} models get the same prompt, each in a session with its own sandbox.": [
    "最多 {limit} 个模型会收到同一提示词，各自在一个会话中运行，并拥有独立的沙箱。",
    "最多 {limit} 個模型會收到同一個提示詞，各自在一個工作階段中執行，並擁有獨立的沙箱。",
  ],
  "Comparing needs two models or more. An admin can connect them under Settings, Models.": [
    "比较至少需要两个模型。管理员可以在“设置”的“模型”中连接。",
    "比較至少需要兩個模型。管理員可以在「設定」的「模型」中連接。",
  ],
  "What should each model do?": ["要让每个模型做什么？", "要讓每個模型做什麼？"],
  "Comparison · Stoa": ["比较 · Stoa", "比較 · Stoa"],
  Comparison: ["比较", "比較"],
  "Continue with this": ["用这个继续", "用這個繼續"],
  "The agent needs an answer. Open its session to give one.": [
    "智能体需要答复。请打开其会话作答。",
    "代理需要回覆。請開啟其工作階段作答。",
  ],
  "No changes": ["没有变更", "沒有變更"],
  "Left {count} files untouched.": ["{count} 个文件未改动。", "{count} 個檔案未更動。"],
  "Rewind to after this step": ["回退到此步骤之后", "回溯到此步驟之後"],
  "The conversation": ["对话", "對話"],
  "The agent forgets what came after. You can still read it, and return to it.": [
    "智能体会忘记之后的内容。你仍可以阅读，也可以回到那里。",
    "代理會忘記之後的內容。你仍可以閱讀，也可以回到該處。",
  ],
  "The files": ["文件", "檔案"],
  "{count} files would go back, with any edits of your own. What git ignores stays.": [
    "{count} 个文件将被还原，包括你自己的修改。git 忽略的内容保持不变。",
    "{count} 個檔案將被還原，包括你自己的修改。git 忽略的內容維持不變。",
  ],
  "They are already as they were then.": ["它们已与当时一致。", "它們已與當時相同。"],
  "Files that would change": ["将会更改的文件", "將會變更的檔案"],
  "These stay, since checkpoints had only left them out: {paths}.": [
    "以下文件只是未被检查点包含，因此会保留：{paths}。",
    "下列檔案只是未納入檢查點，因此會保留：{paths}。",
  ],
  "A rewind can be undone.": ["回退可以撤销。", "回溯可以復原。"],
  Rewind: ["回退", "回溯"],
  "Comes back": ["将恢复", "將恢復"],
  "Is removed": ["将移除", "將移除"],
  "the conversation": ["对话", "對話"],
  "The latest rewind was undone.": ["最近一次回退已撤销。", "最近一次回溯已復原。"],
  "Rewound {parts}.": ["已回退：{parts}。", "已回溯：{parts}。"],
  "the files, which were already as then": ["文件（已与当时一致）", "檔案（已與當時相同）"],
  "Undo the rewind": ["撤销回退", "復原回溯"],
  "Step actions": ["步骤操作", "步驟動作"],
  "Fork from this step": ["从此步骤分叉", "從此步驟分叉"],
  "this step": ["此步骤", "此步驟"],
  "Link to this step": ["链接到此步骤", "連結到此步驟"],
};
