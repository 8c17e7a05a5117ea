-- The study's `title` option, or else the document's own with {target} and {table} filled in.
-- Quarto would read these names as Markdown if they came as metadata.

-- Typst would join -- into a dash, and ... into an ellipsis, unless an invisible joiner parts them.
local function unjoined(word)
  return pandoc.Str((word.text:gsub("([-.])([-.?]+)", function(first, rest)
    return first .. rest:gsub(".", "\u{2060}%0")
  end)))
end

local function filled(title, names)
  return title:walk({
    Str = function(word)
      return pandoc.Inlines((word.text:gsub("{(%a+)}", names)))
    end,
  })
end

local function titled(meta)
  local names = require("staged").read("names.json")
  if not names then
    return nil
  end
  if names.title ~= "" then
    meta.title = pandoc.Inlines(names.title)
  elseif meta.title then
    meta.title = filled(pandoc.Inlines(meta.title), names)
  end
  meta.pagetitle = meta.title and pandoc.Inlines(pandoc.utils.stringify(meta.title))
  if meta.title and quarto.doc.is_format("typst") then
    meta.title = meta.title:walk({ Str = unjoined })
  end
  return meta
end

return { Meta = titled }
